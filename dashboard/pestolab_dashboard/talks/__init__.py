"""Scenes: captioned views that a speaker steps through."""
