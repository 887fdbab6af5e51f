"""The `vln-robot` command: one file a verb, each importing what it needs only when it runs."""
