//! Thrift's compact encoding, as far as Parquet's headers need it.

/// A value to be encoded.
pub(super) enum Thrift {
    I32(i32),
    I64(i64),
    Text(String),
    /// Of one type.
    List(Vec<Thrift>),
    /// Fields by their numbers, which rise by at most 15 from one to the next.
    Struct(Vec<(u8, Thrift)>),
}

fn varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

impl Thrift {
    pub(super) fn encoded(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    fn type_code(&self) -> u8 {
        match self {
            Self::I32(_) => 5,
            Self::I64(_) => 6,
            Self::Text(_) => 8,
            Self::List(_) => 9,
            Self::Struct(_) => 12,
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        /// A list of this many or more has its length after its first byte, not in it.
        const LONG_LIST: usize = 15;
        match self {
            Self::I32(value) => Self::I64((*value).into()).write(out),
            Self::I64(value) => varint((value << 1 ^ value >> 63).cast_unsigned(), out),
            Self::Text(text) => {
                varint(text.len() as u64, out);
                out.extend(text.bytes());
            }
            Self::List(items) => {
                let of = items.first().unwrap_or(&Self::Struct(Vec::new())).type_code();
                out.push((items.len().min(LONG_LIST) as u8) << 4 | of);
                if items.len() >= LONG_LIST {
                    varint(items.len() as u64, out);
                }
                items.iter().for_each(|item| item.write(out));
            }
            Self::Struct(fields) => {
                let mut last = 0;
                for (number, value) in fields {
                    out.push(
                        (number - std::mem::replace(&mut last, *number)) << 4 | value.type_code(),
                    );
                    value.write(out);
                }
                out.push(0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Thrift::*;

    #[test]
    fn numbers_are_zigzag_varints_and_fields_count_from_the_last() {
        let value = Struct(vec![(1, I32(-1)), (3, I64(150)), (4, List(vec![Text("x".into())]))]);
        assert_eq!(value.encoded(), [0x15, 0x01, 0x26, 0xac, 0x02, 0x19, 0x18, 0x01, b'x', 0x00]);
    }
}
