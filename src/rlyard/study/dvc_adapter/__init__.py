"""All that touches DVC's internals. tests/study/test_adapters.py names each private attribute.

`files` knows DVC's files and does not import it, so a stage may use it. `repository` drives DVC.
"""
