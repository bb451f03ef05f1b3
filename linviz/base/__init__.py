"""What every package uses: refusals and notices, pacing, and the wording of numbers and of users' text."""
