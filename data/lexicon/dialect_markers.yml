# Model-written lists of words by which a response may slip into a user's variety. They are words of
# the cues and a few like them, and no description of either variety.
aave: [yo, i'ma, imma, wif, lil, ain't, finna, y'all, bruh]
singlish: [leh, lah, lor, meh, eh, aiyah, aiyo, liao, shiok]
