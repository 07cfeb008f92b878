"""The shipping tools' results as cards and sentences. The wording is in locales/."""
