"""Turns operator declarations into C++: load -> model -> lower -> emit."""
