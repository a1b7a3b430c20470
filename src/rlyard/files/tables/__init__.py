"""Tables of places and of distances, as spreadsheets save them."""
