"""What a panel offers for a scene, and what a lesson's action does to it, without Qt."""
