"""Simulators of the producers. They share no code with auditctl, and can seal or sign content that is wrong."""
