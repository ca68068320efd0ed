loupe_layer(script FOLDER . PUBLIC loupe_autograd loupe_graph PRIVATE loupe_anatomy loupe_cpu loupe_formats loupe_model)
