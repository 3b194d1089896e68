"""Compares the PTX of NVIDIA's CuTe DSL examples with patches off and on."""
