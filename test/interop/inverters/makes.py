"""Six inverters, laid out from other projects' accounts of them and never from Hearthgate's mapping files.

Each mapping file names those sources. Flows are in W, and positive while the battery charges.
"""

import json
from importlib.resources import files

from pymodbus.client.mixin import ModbusClientMixin as Words

U16, I16, U32, I32, F32 = (getattr(Words.DATATYPE, name) for name in "UINT16 INT16 UINT32 INT32 FLOAT32".split())

# The house needs 600 W more than the panels make.
SOC, RESERVE, SUN_W, NEED_W, RATED_W = 55, 15, 250, 600, 5000


class Inverter:
    unit = 1
    order = "big"
    # Address: type, first value. `settings` and `commands` can be written.
    settings: dict = {}
    commands: dict = {}
    has_input_registers = False

    def __init__(self):
        self.words = {}
        self.writable = {**self.settings, **self.commands}
        self.now = 0
        self.lapses_at = None
        for address, (kind, value) in self.writable.items():
            self.put(address, kind, value)

    def put(self, address, kind, value, order=None):
        value = float(value) if kind == F32 else round(value)
        for index, word in enumerate(Words.convert_to_registers(value, kind, order or self.order)):
            self.words[address + index] = word

    def get(self, address):
        kind = self.writable[address][0]
        words = [self.words[address + index] for index in range(kind.value[1])]
        return Words.convert_from_registers(words, kind, self.order)

    def set(self, address, value):
        self.put(address, self.writable[address][0], value)

    def wait(self, seconds):
        self.now += seconds
        if self.lapses_at is not None and self.now >= self.lapses_at:
            self.lapses_at = None
            self.lapse()

    def written(self, address):
        pass

    def lay_out_sunspec(self, models):
        """Builds a chain from pysunspec2's model files. Gives each point's address and type, by model and name."""
        self.words.update({40000: 0x5375, 40001: 0x6E53})
        address, points = 40002, {}
        for model, repeats in models:
            group = json.loads((files("sunspec2") / f"models/json/model_{model}.json").read_text())["group"]
            parts = [("", group)] + [(f"{n + 1}.", group["groups"][0]) for n in range(repeats)]
            start = address
            for prefix, part in parts:
                for point in part["points"]:
                    signed = point["type"] in ("int16", "sunssf")
                    points[f"{model}.{prefix}{point['name']}"] = (address, I16 if signed else U16)
                    for _ in range(point["size"]):
                        self.words[address] = 0x8000 if signed else 0xFFFF
                        address += 1
            self.words.update({start: model, start + 1: address - start - 2})
        self.words.update({address: 0xFFFF, address + 1: 0})
        return points


class SunSpec(Inverter):
    def __init__(self):
        super().__init__()
        self.points = self.lay_out_sunspec([(1, 0), (113, 0), (120, 0), (121, 0), (122, 0), (123, 0), (160, 4), (124, 0)])
        fixed = {"WChaMax": RATED_W / 10, "WChaMax_SF": 1, "ChaState": SOC * 100, "ChaState_SF": -2, "InOutWRte_SF": -2}
        for name, value in {**fixed, "MinRsvPct": RESERVE * 100, "MinRsvPct_SF": -2}.items():
            self.put(*self.points[f"124.{name}"], value)
        self.put(*self.points["160.DCW_SF"], -1)
        # This owner limits the charge to 80 %.
        owners = {"StorCtl_Mod": 1, "InWRte": 8000, "OutWRte": 10000, "InOutWRte_RvrtTms": 0, "ChaGriSet": 0}
        self.at = {name: self.points[f"124.{name}"][0] for name in owners}
        self.settings = self.writable = {self.at[name]: (self.points[f"124.{name}"][1], value) for name, value in owners.items()}
        for name, value in owners.items():
            self.set(self.at[name], value)

    def written(self, address):
        seconds = self.get(self.at["InOutWRte_RvrtTms"])
        self.lapses_at = self.now + seconds if seconds else None

    def lapse(self):
        self.set(self.at["StorCtl_Mod"], 0)

    def flow(self):
        value = lambda name: self.get(self.at[name])
        most = RATED_W * value("InWRte") / 10000 if value("StorCtl_Mod") & 1 else RATED_W
        least = -RATED_W * value("OutWRte") / 10000 if value("StorCtl_Mod") & 2 else -RATED_W
        flow = min(max(-NEED_W, least), most)
        return flow if value("ChaGriSet") else min(flow, 0)

    def measure(self, flow):
        for module, watts in enumerate([SUN_W, 0, max(flow, 0), max(-flow, 0)]):
            self.put(*self.points[f"160.{module + 1}.DCW"], watts * 10)


class SolarEdge(Inverter):
    order = "little"
    # This owner has time of use.
    settings = {57348: (U16, 2), 57354: (U16, 0), 57355: (U32, 3600), 57358: (F32, 4200), 57360: (F32, 4300)}
    commands = {57357: (U16, 0xFFFF)}

    def __init__(self):
        super().__init__()
        self.points = self.lay_out_sunspec([(1, 0), (103, 0), (1, 0), (203, 0)])

    def written(self, address):
        if address == 57357:
            self.lapses_at = self.now + self.get(57355)

    def lapse(self):
        self.set(57357, self.get(57354))

    def flow(self):
        if self.get(57348) != 4:
            return -NEED_W
        return {3: self.get(57358), 4: -self.get(57360), 7: -min(NEED_W, self.get(57360))}.get(self.get(57357), 0)

    def measure(self, flow):
        self.put(57716, F32, flow)
        self.put(57732, F32, SOC)
        self.put(57352, F32, RESERVE)
        for name, value in {"103.DCW": SUN_W - flow, "103.DCW_SF": 0, "203.W": -10 * (NEED_W + flow), "203.W_SF": -1}.items():
            self.put(*self.points[name], value)


class Huawei(Inverter):
    settings = {47077: (U32, 3500)}
    commands = {47083: (U16, 0), 47100: (U16, 0), 47246: (U16, 1), 47247: (U32, 0), 47249: (U32, 0)}

    def written(self, address):
        if address == 47100:
            self.lapses_at = self.now + 60 * self.get(47083) if self.get(47246) == 0 else None

    def lapse(self):
        self.set(47100, 0)

    def flow(self):
        return max([-NEED_W, self.get(47247), -self.get(47249)][self.get(47100)], -self.get(47077))

    def measure(self, flow):
        for reading in [(37046, U32, RATED_W), (37048, U32, RATED_W), (37760, U16, SOC * 10), (37765, I32, flow)]:
            self.put(*reading)
        self.put(47082, U16, RESERVE * 10)
        self.put(32064, I32, SUN_W)
        self.put(37113, I32, -(NEED_W + flow))


class Sma(Inverter):
    unit = 3
    commands = {40149: (I32, 0), 40151: (U32, 803)}

    def written(self, address):
        # The longest that an installer can set.
        self.lapses_at = self.now + 9 * 3600

    def lapse(self):
        self.set(40151, 803)

    def flow(self):
        return -self.get(40149) if self.get(40151) == 802 else -NEED_W

    def measure(self, flow):
        grid = NEED_W + flow
        readings = {30845: SOC, 31393: max(flow, 0), 31395: max(-flow, 0), 30865: max(grid, 0), 30867: max(-grid, 0)}
        for address, value in {**readings, 30773: SUN_W, 30961: 0, 30967: 0x80000000}.items():
            self.put(address, U32, value)


class Kostal(Inverter):
    unit = 71
    order = "little"
    commands = {1034: (F32, 0)}

    def written(self, address):
        self.lapses_at = self.now + 30

    def lapse(self):
        pass

    def flow(self):
        return -NEED_W if self.lapses_at is None else -self.get(1034)

    def measure(self, flow):
        for reading in [(514, U16, SOC), (582, I16, -flow), (252, F32, NEED_W + flow), (1066, F32, SUN_W)]:
            self.put(*reading)


class Sungrow(Inverter):
    order = "little"
    has_input_registers = True
    settings = {13049: (U16, 0), 13050: (U16, 0xCC), 13051: (U16, 1234), 13058: (U16, RESERVE * 10)}

    def flow(self):
        if self.get(13049) != 2:
            return -NEED_W
        return {0xAA: 1, 0xBB: -1, 0xCC: 0}[self.get(13050)] * self.get(13051)

    def measure(self, flow):
        for reading in [(5213, I32, -flow), (13022, U16, SOC * 10), (5016, U32, SUN_W), (13009, I32, -(NEED_W + flow))]:
            self.put(*reading)


MAKES = {make.__name__.lower(): make for make in (SunSpec, SolarEdge, Huawei, Sma, Kostal, Sungrow)}
