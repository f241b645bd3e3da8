"""How the starter pack is made. From `benchmarks/`: python -m starter_recipe WORK_FOLDER"""
