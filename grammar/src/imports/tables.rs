//! Reading the CSV file of each `table`.

use std::io;
use std::path::{Path, PathBuf};

use super::{Reader, TableFile};
use crate::ast::{Column, ColumnType};
use crate::diagnostic::{Diagnostic, alternatives, quoted};
use crate::name::normalize_name;
use crate::source::{FileId, MAX_FILE_BYTES, decode, tidy};
use crate::table::sheet::Sheet;

/// How `.xlsx` and `.ods` files start, and how `.xls` files do.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
const SAVE_AS_CSV: &str = "save the sheet as \"CSV UTF-8\"";

impl Reader<'_> {
    pub(super) fn read_tables(&mut self, replacements: &[(String, PathBuf)]) {
        let mut tables = std::mem::take(&mut self.program.tables);
        let mut paths: Vec<Option<&Path>> = vec![None; tables.len()];
        for (name, path) in replacements {
            let names: Vec<String> = tables.iter().map(|table| self.shown_name(table, &tables)).collect();
            match names.iter().position(|known| *known == normalize_name(&name.replace('`', ""))) {
                Some(position) => paths[position] = Some(path),
                None if !self.program.errors.is_empty() => {}
                None => _ = self.fail(unknown_table(name, &names), None),
            }
        }
        for (table, path) in tables.iter_mut().zip(paths) {
            table.file = self.open_table(table, path);
            table.file.into_iter().for_each(|file| self.read_sheet(table, file));
        }
        self.program.tables = tables;
    }

    /// With its file's stem, if it is imported and shares its name.
    fn shown_name(&self, table: &TableFile, all: &[TableFile]) -> String {
        let name = self.program.names.text(table.name);
        if table.path.file == FileId(0) || all.iter().filter(|other| other.name == table.name).count() == 1 {
            return name.to_owned();
        }
        let stem = Path::new(self.program.sources.name(table.path.file)).file_stem().unwrap_or_default();
        format!("{}.{name}", normalize_name(&stem.to_string_lossy()))
    }

    fn open_table(&mut self, table: &TableFile, replacement: Option<&Path>) -> Option<FileId> {
        let written = self.program.sources.snippet(table.path).trim_matches('"');
        let (path, shown) = match (replacement, &self.folders[table.path.file.index()]) {
            (None, Some(folder)) => (folder.real.join(written), tidy(&folder.shown.join(written))),
            (path, _) => (path.unwrap_or(written.as_ref()).to_owned(), path.unwrap_or(written.as_ref()).to_owned()),
        };
        let error = match self.loader.load(&path) {
            Ok(bytes) if bytes.len() > MAX_FILE_BYTES => unreadable(&shown, &io::ErrorKind::FileTooLarge.into()),
            Ok(bytes) if WORKBOOKS.iter().any(|mark| bytes.starts_with(mark)) => {
                let file = self.add_unparsed(shown.display().to_string(), String::new());
                let error =
                    Diagnostic::error("encoding", format!("`{}` is a workbook, not a CSV file", shown.display()));
                error.at(crate::Span { file, start: 0, end: 0 }, "not text").help(SAVE_AS_CSV)
            }
            Ok(bytes) => {
                let name = self.shown(&path, &shown).display().to_string();
                return match decode(bytes) {
                    Ok(text) => Some(self.add_unparsed(name, text)),
                    Err(fault) => {
                        self.refuse_encoding(name, fault, SAVE_AS_CSV);
                        None
                    }
                };
            }
            Err(error) => unreadable(&shown, &error),
        };
        self.fail(error.at(table.path, "the table is read here"), None)
    }

    fn read_sheet(&mut self, table: &mut TableFile, file: FileId) {
        let (program, from) = (&mut self.program, table.path.file);
        let columns = &program.trees[from.index()].columns[table.columns];
        let header = |column: &Column| match column.header.map(|header| header.in_file(from)) {
            Some(header) => (program.sources.snippet(header).trim_matches('"'), header),
            None => (program.names.text(column.name.symbol), column.name.extent.in_file(from)),
        };
        match Sheet::read(program.sources.text(file), file, &columns.iter().map(header).collect::<Vec<_>>()) {
            Ok(sheet) => {
                if let ColumnType::Actor { .. } = columns[0].ty {
                    let key = |row| program.names.intern(&normalize_name(sheet.columns[0].get(row)));
                    table.keys = (0..sheet.rows.len()).map(key).collect();
                }
                table.sheet = Some(sheet);
            }
            Err(error) => _ = self.fail(error, None),
        }
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::FileTooLarge => "export only the columns and rows that the model reads",
        _ => "a table names a CSV file, relative to the file that declares it",
    };
    super::unreadable(&path.display().to_string(), error, None).help(help)
}

fn unknown_table(name: &str, known: &[String]) -> Diagnostic {
    let help = match known {
        [] => "the model declares no table".to_owned(),
        _ => format!("choose from {}", alternatives(known.iter().map(|name| quoted(name)))),
    };
    Diagnostic::error("unknown-table", format!("unknown table {}", quoted(name))).help(help)
}
