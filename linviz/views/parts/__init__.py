"""What the views of several subjects share."""
