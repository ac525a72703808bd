"""Files -> texts (`reading`) -> tokens (`tokenizers`) -> word ids (`encoding`, `corpus`)."""
