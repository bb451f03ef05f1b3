"""What there is to show: numbers, curves, regions and notices, as pure functions of small requests."""
