"""Matched-pair experiments, run without a chat platform.

A design (design.py) and the config make a protocol (protocol.py), which is written down before anything
runs. runner.py holds each run that the folder (folder.py) lacks, and report.py compares them.
"""
