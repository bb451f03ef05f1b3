from linviz.cli import main

# The worker process imports this module again.
if __name__ == "__main__":
    raise SystemExit(main())
