"""The functions to minimise, the ask/tell protocol, and the checker that runs any solver."""
