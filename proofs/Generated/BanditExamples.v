(** * The bandits' models have the expected losses of the Python learners

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Generated.Examples Bandits.Model.
Import ListNotations.

Example exp3_linear_draw :
  let n := 3%nat in let l := forecasts_x in let eta := (3 / 4) in
  matches (fun T => expected_loss (exp3 n eta) n T l) [0.5; 1.111384803; 1.775726728].
Proof. replay. Qed.

Example anytime_exp3_linear_draw :
  let n := 3%nat in let l := forecasts_x in
  matches (fun T => expected_loss (anytime_exp3 n) n T l) [0.5; 1.126178422; 1.756331445].
Proof. replay. Qed.

Example exp3_gains_linear_draw :
  let n := 3%nat in let l := forecasts_x in let gamma := (5 / 8) in
  matches (fun T => expected_loss (exp3_gains n gamma) n T l) [0.5; 1.156111279; 1.753080342].
Proof. replay. Qed.

Example exp3_s_linear_draw :
  let n := 3%nat in let l := forecasts_x in let gamma := (5 / 8) in let alpha := (1 / 4) in
  matches (fun T => expected_loss (exp3_s n gamma alpha) n T l) [0.5; 1.159718002; 1.750279948].
Proof. replay. Qed.

Example exp3_ix_linear_draw :
  let n := 3%nat in let l := forecasts_x in let eta := (3 / 4) in
  matches (fun T => expected_loss (exp3_ix n eta) n T l) [0.5; 1.131333958; 1.762061206].
Proof. replay. Qed.
