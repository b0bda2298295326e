(** * The theorems about the bandits

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Bandits.Model Functions.
Import ListNotations.

(** Exp3. *)
Definition exp3_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) ->
  let loss := expected_loss (exp3 n eta) n T l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (INR n) / eta + eta * INR n * INR T / 2.

(** Exp3, tuned. *)
Definition exp3_tuned_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) ->
  let loss := expected_loss (exp3 n eta) n T l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 -> INR n >= 2 ->
  eta = sqrt (2 * ln (INR n) / (INR n * INR T)) ->
  regret <= sqrt (2 * INR n * INR T * ln (INR n)).

(** Anytime Exp3. *)
Definition anytime_exp3_statement : Prop :=
  forall (n T : nat) (l : nat -> vector),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) ->
  let loss := expected_loss (anytime_exp3 n) n T l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 ->
  regret <= 2 * sqrt (INR n * INR T * ln (INR n)).

(** Exp3, on gains. *)
Definition exp3_gains_statement : Prop :=
  forall (n T : nat) (gamma : R) (l : nat -> vector),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) ->
  let loss := expected_loss (exp3_gains n gamma) n T l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> gamma >= 0 -> gamma > 0 -> gamma <= 1 ->
  regret <= (exp 1 - 1) * gamma * (INR T - best) + INR n * ln (INR n) / gamma.

(** Exp3.S. *)
Definition exp3_s_statement : Prop :=
  forall (n T k m : nat) (alpha : R) (gamma : R) (l : nat -> vector) (e : nat -> nat),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) -> path n T k m e ->
  let loss := expected_loss (exp3_s n gamma alpha) n T l in let best := path_record l T e in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> alpha >= 0 -> alpha <= 1 -> gamma >= 0 -> gamma > 0 -> gamma <= 1 ->
  alpha > 0 ->
  regret <= INR n * ((INR k + 1) * ln (INR n / alpha) + exp 1 * alpha * INR T) / gamma + (exp 1 - 1)
  * gamma * INR T.

(** Exp3-IX. *)
Definition exp3_ix_statement : Prop :=
  forall (n T : nat) (eta : R) (l : nat -> vector),
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i >= 0) ->
  (forall t i, (t < T)%nat -> (i < n)%nat -> l t i <= 1) ->
  let loss := expected_loss (exp3_ix n eta) n T l in let best := least n l T in
  let regret := loss - best in
  INR n >= 1 -> INR T >= 1 -> eta > 0 ->
  regret <= ln (INR n) / eta + eta * INR n * INR T.
