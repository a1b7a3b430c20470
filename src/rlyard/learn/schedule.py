"""When a training run validates."""


def validation_steps(steps: int, validations: int) -> list[int]:
    """0, and then that many steps at even intervals up to the last. Some may be equal."""
    return [steps * k // validations for k in range(validations + 1)]
