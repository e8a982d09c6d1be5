def deprecated(message):
    return lambda getter: getter
