//! The `cidr` functions.

use super::args::{BAD_ARGUMENTS, exactly, only};
use crate::eval::value::{Evaluated, Failure, Value};
use ipnet::IpNet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

const NO_ROOM: Failure = Failure::Error("the prefix has no room for that");

struct Network {
    /// Its first address.
    first: u128,
    prefix: u32,
    /// The bits in an address: 32 or 128.
    width: u32,
}

impl Network {
    fn parse(value: &Value) -> Evaluated<Self> {
        let text = value.to_text()?;
        let failure = if text.contains('/') {
            Failure::Unsure("an unusual address range")
        } else {
            Failure::Error("this is no address range")
        };
        match text.parse::<IpNet>().map_err(|_| failure.clone())?.trunc() {
            IpNet::V4(net) => {
                Ok(Self { first: net.addr().to_bits().into(), prefix: net.prefix_len().into(), width: 32 })
            }
            // The engine may print such an address as IPv4.
            IpNet::V6(net) if net.addr().to_bits() >> 48 == 0 => Err(failure),
            IpNet::V6(net) => Ok(Self { first: net.addr().to_bits(), prefix: net.prefix_len().into(), width: 128 }),
        }
    }

    /// How many addresses a prefix of this length covers.
    fn size(&self, prefix: u32) -> Evaluated<u128> {
        let host_bits = self.width.checked_sub(prefix).ok_or(NO_ROOM)?;
        1u128.checked_shl(host_bits).ok_or(BAD_ARGUMENTS)
    }

    fn address(&self, offset: u128) -> Evaluated<IpAddr> {
        if offset >= self.size(self.prefix)? {
            return Err(NO_ROOM);
        }
        let bits = self.first + offset;
        Ok(match u32::try_from(bits) {
            Ok(bits) if self.width == 32 => Ipv4Addr::from_bits(bits).into(),
            _ => Ipv6Addr::from_bits(bits).into(),
        })
    }

    /// The length of the prefix with `new_bits` more, which must lie in `allowed`.
    fn longer_prefix(&self, new_bits: &Value, allowed: RangeInclusive<u32>) -> Evaluated<u32> {
        let new_bits = u32::try_from(new_bits.to_integer()?).ok().filter(|bits| allowed.contains(bits));
        Ok(self.prefix + new_bits.ok_or(BAD_ARGUMENTS)?)
    }
}

/// `cidrcontains`, whose second argument is an address or a range.
pub fn contains(args: &[Value]) -> Evaluated {
    let [outer, inner] = exactly(args)?;
    let (outer, text) = (Network::parse(outer)?, inner.to_text()?);
    let inner = if text.contains('/') {
        Network::parse(inner)?
    } else {
        let address: IpAddr = text.parse().map_err(|_| Failure::Unsure("an unusual address"))?;
        Network::parse(&IpNet::from(address).to_string().into())?
    };
    if outer.width != inner.width {
        return Err(Failure::Error("one is IPv4 and the other is IPv6"));
    }
    let size = outer.size(outer.prefix)?;
    let starts_within = inner.first.checked_sub(outer.first).is_some_and(|offset| offset < size);
    Ok((starts_within && inner.prefix >= outer.prefix).into())
}

pub fn host(args: &[Value]) -> Evaluated {
    let [range, number] = exactly(args)?;
    let (network, number) = (Network::parse(range)?, number.to_integer()?);
    let distance = u128::from(number.unsigned_abs());
    let offset =
        if number < 0 { network.size(network.prefix)?.checked_sub(distance).ok_or(NO_ROOM)? } else { distance };
    Ok(network.address(offset)?.to_string().into())
}

pub fn netmask(args: &[Value]) -> Evaluated {
    match Network::parse(only(args)?)? {
        Network { width: 32, prefix, .. } => {
            Ok(Ipv4Addr::from_bits(u32::MAX.checked_shl(32 - prefix).unwrap_or(0)).to_string().into())
        }
        _ => Err(Failure::Error("only IPv4 has netmasks")),
    }
}

pub fn subnet(args: &[Value]) -> Evaluated {
    let [range, new_bits, number] = exactly(args)?;
    let network = Network::parse(range)?;
    let prefix = network.longer_prefix(new_bits, 0..=32)?;
    let number = u128::try_from(number.to_integer()?).map_err(|_| BAD_ARGUMENTS)?;
    let offset = number.checked_mul(network.size(prefix)?).ok_or(NO_ROOM)?;
    Ok(format!("{}/{prefix}", network.address(offset)?).into())
}

pub fn subnets(args: &[Value]) -> Evaluated {
    let [range, sizes @ ..] = args else { return Err(BAD_ARGUMENTS) };
    let network = Network::parse(range)?;
    let mut first_free: u128 = 0;
    let mut ranges = Vec::new();
    for new_bits in sizes {
        let prefix = network.longer_prefix(new_bits, 1..=32)?;
        let size = network.size(prefix)?;
        let start = first_free.checked_next_multiple_of(size).ok_or(NO_ROOM)?;
        first_free = start.saturating_add(size);
        ranges.push(format!("{}/{prefix}", network.address(start)?));
    }
    Ok(Value::strings(ranges))
}
