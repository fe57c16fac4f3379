"""`python -m pestolab_dashboard` is the `pestolab` command."""

from pestolab_dashboard.cli import main

if __name__ == "__main__":
    main(prog_name="pestolab")
