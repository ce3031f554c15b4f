"""Serves one inverter with pymodbus on loopback: serve.py MAKE PORT.

Each line on standard input is a number of seconds for the inverter's own clock to pass. The answer is its state.
"""

import asyncio
import json
import sys

from makes import MAKES
from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

READ_HOLDING, READ_INPUT = 3, 4

inverter = MAKES[sys.argv[1]]()
refused = []


def is_allowed(code, address, count, values):
    if values:
        return address in inverter.writable and len(values) == inverter.writable[address][0].value[1]
    is_input = inverter.has_input_registers and address not in inverter.writable
    is_there = all(one in inverter.words for one in range(address, address + count))
    return is_there and code != (READ_HOLDING if is_input else READ_INPUT)


async def on_access(code, start, address, count, registers, values):
    inverter.measure(inverter.flow())
    if not is_allowed(code, address, count, values):
        refused.append([code, address, count])
        return ExcCodes.ILLEGAL_ADDRESS
    if values:
        inverter.words.update(enumerate(values, address))
        inverter.written(address)
    for one in range(address, address + count):
        registers[one - start] = inverter.words[one]
    return None


async def main():
    everything = SimData(0, count=65535, datatype=DataType.REGISTERS)
    device = SimDevice(inverter.unit, everything, action=on_access)
    await ModbusTcpServer(device, address=("127.0.0.1", int(sys.argv[2]))).serve_forever(background=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        inverter.wait(float(line))
        settings = {address: inverter.get(address) for address in inverter.settings}
        print(json.dumps({"flowW": round(inverter.flow()), "settings": settings, "refused": refused}), flush=True)


asyncio.run(main())
