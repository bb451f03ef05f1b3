"""From input columns to a design matrix: scaling, bases and a formula's terms."""
