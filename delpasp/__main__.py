"""The entry point of the `delpasp` command, and of `python -m delpasp`."""

import gc


def main() -> None:
    # Nearly all that a command allocates lives until it ends, from the imports on, so collecting often is wasted.
    gc.set_threshold(200_000, 50, 1000)
    from delpasp import cli

    cli.main()


if __name__ == "__main__":
    main()
