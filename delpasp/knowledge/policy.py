"""OLD: the name is now `settings.Settings`."""

from delpasp.knowledge.settings import Settings

Policy = Settings
