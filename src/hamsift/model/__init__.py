"""The model: layers of counts, and the kinds of mathematics that weigh features in them."""
