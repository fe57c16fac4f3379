"""Files in and out: tables, images, grids and models. Import the module that you need."""
