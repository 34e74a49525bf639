/* A pexe is never linked dynamically, so there are no relocations. */
