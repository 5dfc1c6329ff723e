"""What each study measures, as declarations."""
