symmetrised=None
