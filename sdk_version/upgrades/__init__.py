"""What we add to the SDK, one file each. None of them touches bare.py.

Each file holds a subclass of Bare, named Upgrade. If it is for some mechanics,
its docstring starts with them. `sdk` is `sdk-bare` with all of these.
"""
