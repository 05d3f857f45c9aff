"""Which figures a report has, with their data, titles and captions."""
