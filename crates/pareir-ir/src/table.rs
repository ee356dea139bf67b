//! Side tables over arena ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use la_arena::{Idx, RawIdx};

/// An id that is a position in a table.
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

impl<T> Id for Idx<T> {
    #[inline]
    fn from_index(index: usize) -> Self {
        Idx::from_raw(RawIdx::from_u32(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.into_raw().into_u32() as usize
    }
}

/// One value for every id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table<Key, Value> {
    values: Vec<Value>,
    key: PhantomData<fn(Key)>,
}

impl<Key: Id, Value> Table<Key, Value> {
    pub fn filled(len: usize, value: Value) -> Self
    where
        Value: Clone,
    {
        Self { values: vec![value; len], key: PhantomData }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { values: Vec::with_capacity(capacity), key: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn get(&self, key: Key) -> Option<&Value> {
        self.values.get(key.index())
    }

    pub fn push(&mut self, value: Value) -> Key {
        self.values.push(value);
        Key::from_index(self.values.len() - 1)
    }

    pub fn reserve(&mut self, additional: usize) {
        self.values.reserve(additional);
    }

    pub fn truncate(&mut self, len: usize) {
        self.values.truncate(len);
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        &mut self.values
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Key, &Value)> + ExactSizeIterator {
        self.values.iter().enumerate().map(|(index, value)| (Key::from_index(index), value))
    }
}

impl<Key, Value> Default for Table<Key, Value> {
    fn default() -> Self {
        Self { values: Vec::new(), key: PhantomData }
    }
}

impl<Key, Value> From<Vec<Value>> for Table<Key, Value> {
    fn from(values: Vec<Value>) -> Self {
        Self { values, key: PhantomData }
    }
}

impl<Key, Value> FromIterator<Value> for Table<Key, Value> {
    fn from_iter<Values: IntoIterator<Item = Value>>(values: Values) -> Self {
        Self { values: values.into_iter().collect(), key: PhantomData }
    }
}

impl<Key: Id, Value> Index<Key> for Table<Key, Value> {
    type Output = Value;

    #[inline]
    fn index(&self, key: Key) -> &Value {
        &self.values[key.index()]
    }
}

impl<Key: Id, Value> IndexMut<Key> for Table<Key, Value> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut Value {
        &mut self.values[key.index()]
    }
}

/// One list for every id, all in one allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lists<Key, Item> {
    starts: Vec<u32>,
    items: Vec<Item>,
    key: PhantomData<fn(Key)>,
}

impl<Key: Id, Item: Copy> Lists<Key, Item> {
    /// Groups `pairs` by key, keeping their order within each list.
    pub fn group(keys: usize, pairs: &[(Key, Item)]) -> Self {
        // Counts go two places up, so that filling moves each start into its final place.
        let mut starts = vec![0u32; keys + 2];
        for (key, _) in pairs {
            starts[key.index() + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items: Vec<Item> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs {
            let next = &mut starts[key.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items, key: PhantomData }
    }

    pub fn key_count(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<Key: Id, Item> Index<Key> for Lists<Key, Item> {
    type Output = [Item];

    #[inline]
    fn index(&self, key: Key) -> &[Item] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
