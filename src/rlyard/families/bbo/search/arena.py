"""The released name of EpisodeBatch, which a study's copy of a packaged agent imports."""

from rlyard.families.bbo.search.episodes import EpisodeBatch

Arena = EpisodeBatch
