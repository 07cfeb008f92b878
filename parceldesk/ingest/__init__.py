"""Load the company's folder, on one machine or for several."""
