//! The `console` blocks of the manual show what the command prints.

use crate::support::run;

#[test]
fn every_sample_is_the_real_output() {
    for page in [include_str!("../../README.md"), include_str!("../../docs/commands.md")] {
        let page = page.replace("\r\n", "\n");
        let blocks = page.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        let samples: Vec<_> = blocks.flat_map(|block| block.split("$ authlens ").skip(1)).collect();
        assert!(!samples.is_empty());
        for sample in samples {
            let (line, shown) = sample.split_once('\n').unwrap();
            let pieces = line.split('\'').enumerate();
            let args = pieces
                .flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
            assert_eq!(run(&args.collect::<Vec<_>>(), "").stdout, shown, "{line}");
        }
    }
}
