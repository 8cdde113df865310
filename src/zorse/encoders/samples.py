"""Everyday inputs of no one subject: to trace and check networks, and as a neutral background."""

import numpy as np

SENTENCES = (
    "My parcel has not arrived, and nobody answers the phone at the depot.",
    "The striker scored twice in the final.",
    "Shares in the carmaker fell by a tenth after it warned that profits would shrink next year.",
    "What a wonderful evening that was!",
    "The app closes whenever I try to attach a photo.",
    "Astronomers have found water vapour around a planet that orbits a small, cool star.",
    "Simmer the lentils for twenty minutes, then stir in the spinach.",
    "how long does it take to walk to the station",
    "Parliament will vote on the housing bill on Thursday.",
    "The plot drags and the jokes fall flat, though the music is pleasant enough.",
    "She has had a cough and a mild fever since Monday.",
    "Please remind me to water the plants.",
    "The bridge was built in 1874 and carried trains until the line closed.",
    "lol same, i can never find my keys either",
    "Who painted the ceiling of that chapel?",
    "The tenant shall give two months' notice in writing.",
    "Heavy rain will spread from the west overnight.",
    "Our room was clean, but the lift was out of order all week.",
    "Otters hunt mostly at dusk and sleep in dens along the bank.",
    "I would like to change the address on my account.",
    "The band's second record came out in spring and sold poorly.",
    "Students must hand in their essays by noon.",
    "I am so tired of being ignored.",
    "We are hiring a part-time bookkeeper with three years of experience.",
)

TOPICS = (
    "delivery", "sports", "cooking", "happiness", "software", "law", "food", "politics",
    "government", "praise", "health", "finance", "history", "chat", "art", "contracts",
    "weather", "travel", "animals", "customer service", "music", "education", "complaint", "jobs",
)  # fmt: skip

PAIRS = [
    (text, f"This example is {topic}.") for text, topic in zip(SENTENCES[:12], TOPICS, strict=False)
]


def photos() -> list[np.ndarray]:
    """scikit-learn's two photos, whole and in part."""
    from sklearn.datasets import load_sample_images

    return [view for photo in load_sample_images().images for view in (photo, photo[100:, 150:500])]
