"""The bounds on reading, each set above what real mail has.

A message past the first is refused. Past any other, the rest of the message is still read
(docs/messages.md says how). MAX_OPEN_ELEMENTS sizes an array, so it stands in elements.pxd.
"""

MAX_MESSAGE_BYTES = 50 * 1024 * 1024

MAX_TEXT_CHARACTERS = 1_000_000
MAX_HEADERS = 200
MAX_HEADER_BYTES = 16 * 1024
MAX_ENCODED_WORDS = 250
MAX_PARTS = 100_000
MAX_NESTING = 100
MAX_ENCODED_NESTING = 3
MAX_ATTACHMENTS = 200
MAX_FACTS = 100
MAX_AUTHENTICATION_RESULTS = 30
MAX_CALENDAR_PROPERTIES = 1000
MAX_LINKS = 1000
MAX_LINK_BYTES = 2048
MAX_SHOWN_LINKS = 20
MAX_ELEMENT_NAMES = 1000
MAX_STYLE_SHEET_BYTES = 256 * 1024
MAX_HIDING_SELECTORS = 50
