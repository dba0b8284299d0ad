"""Invented corpora, for the ways of writing names that the labelled sets show too seldom.

A family is a few entities whose names look alike, each with its spellings, the usual one first.
"""
