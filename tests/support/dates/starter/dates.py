"""The Gregorian calendar. / Le calendrier grégorien."""


def is_leap(year):
    """Whether the year has 366 days. / Indique si l’année a 366 jours."""
    raise NotImplementedError  # TODO: your code here / votre code ici


def days_in_month(year, month):
    """The days in a month from 1 to 12. Any other month raises ValueError.

    Le nombre de jours d’un mois de 1 à 12. Tout autre mois lève ValueError.
    """
    raise NotImplementedError  # TODO: your code here / votre code ici
