"""Statistics, figures and the HTML page. It knows no family by name."""
