from tests.support.gradebooks import book

__all__ = ["book"]
