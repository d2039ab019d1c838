"""Reads the Bash language: which simple commands a text has, in which folder, and with which words."""
