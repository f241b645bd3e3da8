"""Array types, score containers, npz serialisation, linear algebra, progress and atomic writes."""
