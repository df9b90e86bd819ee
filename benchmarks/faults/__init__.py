"""Mentions for a real `circle run` while everything around it fails. What was lost, and what doubled?"""
