"""Tables and their columns: how they are held, spelled, judged and generated."""
