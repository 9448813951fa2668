def fmt(dollars: float, symbol: str = "$") -> str:
    sign = "-" if dollars < 0 else ""
    return f"{sign}{symbol}{abs(dollars):,.2f}"
