//! An input is four bytes that choose a function of `modules/`, and a pack. The pack is read as it
//! is, and again with its first entry given the key and the checksum that get it decoded.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use pareir_analysis::FreshAnalyses;
use pareir_cache::{Folder, Pack, Product};
use pareir_ir::{Body, Context, Definition, GlobalId, Module};
use pareir_passes::Pass;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{path, write_both};

/// Where the parts of the first entry start; see docs/cache.md.
const KEY: usize = 16;
const CHECKSUM: usize = 32;
const LENGTH: usize = 40;
const PAYLOAD: usize = 44;

/// A context frees nothing, so it is replaced once it holds this much.
const CONTEXT_BYTES: usize = 32 << 20;

/// The modules by a hash of their text, so that an input means the same when modules are added.
static TEXTS: LazyLock<BTreeMap<u32, Vec<u8>>> = LazyLock::new(|| {
    let files = fs::read_dir(path("modules")).unwrap();
    let texts = files.map(|file| fs::read(file.unwrap().path()).unwrap());
    texts.map(|text| (mark(&text), text)).collect()
});

static FOLDER: LazyLock<Folder> =
    LazyLock::new(|| Folder { path: path("packs"), size_limit: u64::MAX });

/// The file of a function's pack, and the key of its entry.
type Place = (PathBuf, Vec<u8>);

thread_local! {
    static MODULES: RefCell<(Context, BTreeMap<u32, Option<Module>>)> = RefCell::default();
    static PLACES: RefCell<BTreeMap<[u8; 4], Place>> = RefCell::default();
}

/// The three bytes that choose a module. The fourth counts its functions.
fn mark(text: &[u8]) -> u32 {
    xxh3_64(text) as u32 >> 8
}

pub(crate) fn read(input: &[u8]) {
    let Some((&choice, pack)) = input.split_first_chunk() else { return };
    let mark = u32::from_be_bytes(choice) >> 8;
    let Some(text) = TEXTS.get(&mark) else { return };
    MODULES.with_borrow_mut(|(cx, modules)| {
        if cx.interned_bytes() > CONTEXT_BYTES {
            *cx = Context::default();
            modules.clear();
        }
        let module = modules.entry(mark).or_insert_with(|| pareir_text::read(cx, text).ok());
        let Some(module) = module else { return };
        let Some((id, definition)) = module.definitions().nth(choice[3].into()) else { return };
        let body = &definition.body;
        let (file, key) = PLACES.with_borrow_mut(|places| {
            let learn = || {
                let (file, sound) = store(cx, module, body, Product::default());
                (file, sound[KEY..CHECKSUM].to_vec())
            };
            places.entry(choice).or_insert_with(learn).clone()
        });
        for pack in [Some(pack.to_vec()), sealed(pack, &key)].into_iter().flatten() {
            fs::create_dir_all(&FOLDER.path).unwrap();
            fs::write(&file, pack).unwrap();
            let pack = Pack::open(&FOLDER, cx, module, "");
            let found = pack.get_or_compute(cx, "", body, || Err(()));
            fs::remove_file(&file).unwrap();
            if let Ok((Product { body: Some(body), .. }, _)) = found {
                let mut module = module.clone();
                let definition = module.globals[id].definition_mut().unwrap();
                definition.body = body;
                Arc::make_mut(&mut definition.bindings).use_list_orders.clear();
                write_both(cx, &module);
            }
        }
    });
}

/// A pack of one entry, whose payload is all that follows its header in `pack`.
fn sealed(pack: &[u8], key: &[u8]) -> Option<Vec<u8>> {
    let payload = pack.get(PAYLOAD..)?;
    let mut pack = pack.to_vec();
    pack[KEY..CHECKSUM].copy_from_slice(key);
    pack[CHECKSUM..LENGTH].copy_from_slice(&xxh3_64_with_seed(payload, xxh3_64(key)).to_le_bytes());
    pack[LENGTH..PAYLOAD].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    Some(pack)
}

/// The file and the bytes of a pack that holds only `product`.
fn store(cx: &Context, module: &Module, body: &Body, product: Product) -> (PathBuf, Vec<u8>) {
    FOLDER.clear().unwrap();
    let pack = Pack::open(&FOLDER, cx, module, "");
    pack.get_or_compute(cx, "", body, || Ok::<_, ()>(product)).unwrap();
    pack.save().unwrap();
    let file = fs::read_dir(&FOLDER.path).unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&file).unwrap();
    // Otherwise the format has changed, and no input would reach the decoder.
    assert_eq!(sealed(&bytes, &bytes[KEY..CHECKSUM]).as_ref(), Some(&bytes));
    (file, bytes)
}

pub(crate) fn seeds(text: &[u8]) -> Vec<Vec<u8>> {
    let cx = &Context::default();
    let Ok(module) = pareir_text::read(cx, text) else { return Vec::new() };
    let seed = |(index, (_, Definition { body, .. })): (u8, (GlobalId, &Definition))| {
        let mut product = Product { body: Some(body.clone()), remarks: Vec::new() };
        // A result spells out only what is new, so it takes passes to have types and constants.
        for (position, name) in (0..).zip(["sroa", "loop-idiom"]) {
            let Ok(Pass::Function(pass)) = Pass::parse(name, &[]) else { panic!("no {name}") };
            let before = product.body.clone().unwrap();
            let outcome = pass.run(cx, &before, &FreshAnalyses::new(cx, &before));
            product.body = Some(outcome.body.map_or(before, Arc::new));
            product.remarks.extend(outcome.report.remarks.iter().map(|&remark| (position, remark)));
        }
        let choice = (mark(text) << 8 | u32::from(index)).to_be_bytes();
        let (_, pack) = store(cx, &module, body, product);
        [&choice[..], &pack].concat()
    };
    (0..=u8::MAX).zip(module.definitions()).map(seed).collect()
}
