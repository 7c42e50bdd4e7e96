"""Retrain the line ranker from labelled files: `python -m kb.analysis.training FILE...`. It needs LightGBM."""
