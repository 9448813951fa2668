sed -i '1i from copy import deepcopy
s/dict(DEFAULTS)/deepcopy(DEFAULTS)/; s/base\[key\] = value/base[key] = deepcopy(value)/' settings.py
