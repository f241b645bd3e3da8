"""Writes the files beside it. Run it under gensim 3.8.3, which needs Python 3.8 or older."""

import zipfile
from pathlib import Path

from gensim.models import Word2Vec

DIRECTORY = Path(__file__).parent
NAME = "full_grams_sg_8_twitter"
WORDS = "جاري اخي زار البيت اليوم غبي ياغبي صباح الخير صباح_الخير والسوق سورين"

model = Word2Vec([WORDS.split()] * 5, size=8, sg=1, min_count=1, workers=1)
model.wv.save_word2vec_format(str(DIRECTORY / "same-vectors.txt"))
model.save(str(DIRECTORY / "small.mdl"))
# AraVec is large enough for gensim to put its arrays in files of their own.
model.save(str(DIRECTORY / f"{NAME}.mdl"), sep_limit=0)
with zipfile.ZipFile(DIRECTORY / f"{NAME}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for part in sorted(DIRECTORY.glob(f"{NAME}.mdl*")):
        archive.write(part, part.name)
        part.unlink()
